# docker compose up                   the server, at http://localhost:8080
# docker compose --profile demo up    with two bots who keep playing each other

#
# The port is open to this machine alone. ANGEL_INTERFACE=0.0.0.0 opens it to others, past any ufw or firewalld rule.
# A proxy on this machine arrives from the network's gateway, so give it as ANGEL_TRUSTED_PROXY=172.28.80.1.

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
    ports:
      - "${ANGEL_INTERFACE:-127.0.0.1}:${ANGEL_PORT:-8080}:8080"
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

networks:
  default:
    ipam:
      config:
        - subnet: ${ANGEL_SUBNET:-172.28.80.0/24}

volumes:
  data:
