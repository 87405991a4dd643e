# One server with its embedded store.
name: kgrec

services:
  kgrec:
    extends: { file: service.yaml, service: kgrec }
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["data:/data"]

volumes:
  data:
