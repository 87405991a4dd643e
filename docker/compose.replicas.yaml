# An Oxigraph server, one writer and two replicas.
name: kgrec-replicas

services:
  store:
    extends: { file: service.yaml, service: confined }
    build: { target: store }
    volumes: ["store:/data"]
    networks: [store] # It has no access control, so only kgrec can reach it.

  writer:
    extends: { file: service.yaml, service: kgrec }
    environment:
      KGREC_STORE: http://store:7878/query
    depends_on:
      store: { condition: service_healthy }
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["writer:/data"]
    networks: [default, store]

  replica:
    extends: { file: service.yaml, service: kgrec }
    command: [serve, --replica]
    environment:
      KGREC_STORE: http://store:7878/query
    depends_on:
      writer: { condition: service_healthy }
    deploy: { replicas: 2 }
    ports: ["127.0.0.1:8001-8009:8000"]
    volumes: ["replicas:/data"]
    networks: [default, store]

networks:
  store: { internal: true }

volumes:
  store:
  writer:
  replicas:
