# PostgreSQL, an API node, and a worker for each of two GPUs. See docs/server/scaling.md.
#   printf 'DATABASE_PASSWORD=%s\nTOKEN=%s\n' "$(openssl rand -hex 24)" "$(openssl rand -hex 24)" >docker/.env
#   docker compose -f docker/compose.cluster.yaml up --detach
name: warpmill-cluster

x-node: &node
  image: warpmill
  pull_policy: never
  environment:
    WARPMILLD_STORE: postgresql://warpmill@database/warpmill
    PGPASSWORD: ${DATABASE_PASSWORD:?put it in docker/.env}
    WARPMILLD_TOKEN: ${TOKEN:?put it in docker/.env}
  depends_on:
    database: {condition: service_healthy}
  # A node takes 0.7 of this for its jobs. With no limit, each would count on the whole machine.
  mem_limit: ${NODE_MEMORY:-8g}
  restart: unless-stopped
  stop_grace_period: 5m # for running jobs to save their checkpoints
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local} # which rotates its files

services:
  database:
    image: postgres:15
    environment:
      POSTGRES_USER: warpmill
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?put it in docker/.env}
    volumes: ["database:/var/lib/postgresql/data"]
    # Over TCP, since the server that sets up a new volume listens only on its socket.
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=warpmill]
      interval: 2s
      start_period: 60s
    restart: unless-stopped
    logging: {driver: local}

  api:
    <<: *node
    build: {context: .., dockerfile: docker/Dockerfile}
    command: [--role=api]
    ports: ["8080:8080"]

  worker-0:
    <<: *node
    command: [--role=worker, --device=cuda]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, device_ids: ["0"], capabilities: [gpu]}]

  # Copy this for each further GPU, or remove it.
  worker-1:
    <<: *node
    command: [--role=worker, --device=cuda]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, device_ids: ["1"], capabilities: [gpu]}]

volumes:
  database:
