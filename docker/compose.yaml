# docker compose -f docker/compose.yaml up --detach
# docker compose -f docker/compose.yaml exec warpmill cat /data/token
name: warpmill
services:
  warpmill:
    image: warpmill
    build: {context: .., dockerfile: docker/Dockerfile}
    ports: ["8080:8080"]
    volumes:
      - data:/data
      # For several owners, add these. Mount the folder: a file mounted alone stays the old one when it is replaced.
      # - /etc/warpmill:/etc/warpmill:ro
    # command: [--token-file=/etc/warpmill/tokens, --admin=ops]
    restart: unless-stopped
    stop_grace_period: 5m # for running jobs to save their checkpoints
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging: {driver: local} # which rotates its files
    # Remove this section on a machine without a GPU.
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]
volumes:
  data:
