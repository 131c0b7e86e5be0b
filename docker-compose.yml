# docker compose up                      the server, at http://localhost:8080
# docker compose --profile demo up       with two bots who keep playing each other
# docker compose --profile cluster up    in its place, three nodes on PostgreSQL and NATS behind a balancer
#
# The port is open to this machine alone. ANGEL_INTERFACE=0.0.0.0 opens it to others, past any ufw or firewalld rule.
# A proxy on this machine arrives from the network's gateway, so give it as ANGEL_TRUSTED_PROXY=172.28.80.1.

x-published: &published
  - "${ANGEL_INTERFACE:-127.0.0.1}:${ANGEL_PORT:-8080}:8080"

x-node: &node
  build: .
  profiles: [cluster]
  environment:
    ANGEL_DATABASE: postgres://angel:${ANGEL_POSTGRES_PASSWORD:-angel}@postgres:5432/angel
    ANGEL_NATS: nats://nats:4222
    ANGEL_PUBLIC_URL: ${ANGEL_PUBLIC_URL:-}
    # The balancer may have any address of the network.
    ANGEL_TRUSTED_PROXY: ${ANGEL_SUBNET:-172.28.80.0/24}
  depends_on:
    postgres:
      condition: service_healthy
    nats:
      condition: service_started
  restart: unless-stopped

x-bot: &bot
  build: .
  profiles: [demo]
  environment:
    ANGEL_SERVER: server:8080
  depends_on:
    server:
      condition: service_healthy
  healthcheck:
    disable: true
  init: true
  restart: unless-stopped

services:
  server:
    build: .
    # The empty name stands for no profile at all.
    profiles: ["", demo]
    ports: *published
    environment:
      - ANGEL_PUBLIC_URL
      - ANGEL_TRUSTED_PROXY
    volumes:
      - data:/data
    restart: unless-stopped

  angel:
    <<: *bot
    command: [angel, bot, casual-angel, --preset, king, --delay, 500ms]

  devil:
    <<: *bot
    command: [angel, bot, casual-devil, --preset, king, --delay, 500ms]

  postgres:
    image: postgres:15
    profiles: [cluster]
    environment:
      POSTGRES_USER: angel
      POSTGRES_PASSWORD: ${ANGEL_POSTGRES_PASSWORD:-angel}
    healthcheck:
      # While the image sets the database up, it answers on its Unix socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=angel]
      interval: 2s
      retries: 30
    volumes:
      - postgres:/var/lib/postgresql/data
    restart: unless-stopped

  nats:
    image: nats:2
    profiles: [cluster]
    restart: unless-stopped

  node1: *node
  node2: *node
  node3: *node

  balancer:
    image: haproxy:lts
    profiles: [cluster]
    environment:
      ANGEL_TRUSTED_PROXY: ${ANGEL_TRUSTED_PROXY:-0.0.0.0}
    ports: *published
    volumes:
      - ./deploy/haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    depends_on: [node1, node2, node3]
    restart: unless-stopped

networks:
  default:
    ipam:
      config:
        - subnet: ${ANGEL_SUBNET:-172.28.80.0/24}

volumes:
  data:
  postgres:
