# What the services of both Compose files share.
services:
  confined:
    build: { context: .., dockerfile: docker/Dockerfile }
    restart: unless-stopped
    init: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  kgrec:
    extends: confined
    build: { target: kgrec }
    env_file: [{ path: .env, required: false }]
    environment:
      KGREC_TOKEN: ${KGREC_TOKEN:?Set KGREC_TOKEN. `openssl rand -hex 16` makes one.}
    volumes:
      - ${KGREC_FILES:-../ontologies/demo}:/files:ro
    stop_grace_period: 45s # The server gives requests in flight 35 s.
