# The bot and PostgreSQL. Settings come from .env in the root of the clone; see docs/reference/deployment.md.
#   docker compose --env-file .env -f deploy/compose.yaml up --build -d
# In .env, put single quotes around any value with a $ in it, or Compose cuts it there.
name: supplier-bot

services:
  bot:
    build: ..
    env_file: ../.env
    environment:
      DATABASE_URL: postgresql://supplier@database/supplier
      # Apart from the address, in which some characters would have to be escaped.
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env, from openssl rand -hex 24}
      PUBLIC_URL: ${PUBLIC_URL:-http://127.0.0.1:3000}
      LEDGER_SIGNING_KEY: ${LEDGER_SIGNING_KEY:?Set it in .env, from openssl rand -base64 32}
      # These describe the container, so values in .env must not replace them.
      DATA_DIR: /data
      MODEL_CACHE_DIR: /data/models
      POLICY_DIR: /policies
      LISTEN_HOST: 0.0.0.0
      PORT: "3000"
    volumes:
      - data:/data
      - ${PACK_DIR:-../policies/starter}:/policies:ro
    ports:
      - "127.0.0.1:3000:3000"
    depends_on:
      database:
        condition: service_healthy
    stop_grace_period: 20s
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: supplier
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: during its first set-up, the server listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=supplier]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  data:
  database:
