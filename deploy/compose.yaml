# Two servers behind one address, two workers, Postgres and Temporal, all on this machine. docs/temporal.md has the commands.
name: planwire

x-planwire: &planwire
  build:
    context: ../target/packages
    dockerfile: ../../deploy/Containerfile
  restart: unless-stopped
  # Longer than the calls in flight get to end in.
  stop_grace_period: 30s
  depends_on:
    postgres: { condition: service_healthy }
    temporal: { condition: service_started }
  environment:
    PLANWIRE_KEY: ${PLANWIRE_KEY:?Set it to the output of `openssl rand -base64 32`}
    PLANWIRE_TOKEN: ${PLANWIRE_TOKEN:?Set it to the output of `openssl rand -hex 32`}
    PLANWIRE_DATABASE: postgres://planwire@postgres/planwire
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set it to the output of `openssl rand -hex 32`}

x-server: &server
  <<: *planwire
  entrypoint: [planwire, serve, --temporal, "temporal:7233", --listen, 0.0.0.0, --base-url, "http://proxy:8080/"]
  command: [--public-url, "${PLANWIRE_PUBLIC_URL:-http://localhost:8080}"]

services:
  server-1: *server
  server-2: *server

  worker:
    <<: *planwire
    entrypoint: [planwire, worker, --temporal, "temporal:7233"]
    healthcheck: { disable: true }
    deploy: { replicas: 2 }

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["127.0.0.1:8080:8080"]
    configs: [{ source: proxy, target: /etc/caddy/Caddyfile }]

  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: planwire
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, planwire]
      interval: 2s
      retries: 30

  # Temporal's development server, which is one process on one file. In production, name a Temporal cluster instead.
  temporal:
    image: temporalio/temporal:1.7.0
    restart: unless-stopped
    command: [server, start-dev, --ip, 0.0.0.0, --db-filename, /home/temporal/temporal.db, --sqlite-pragma, journal_mode=wal]
    ports: ["127.0.0.1:8233:8233"]
    volumes: ["temporal:/home/temporal"]

configs:
  proxy:
    # A sign-in has to end on the server that began it, so each caller keeps to one.
    content: |
      :8080 {
        reverse_proxy server-1:8080 server-2:8080 {
          lb_policy ip_hash
          lb_try_duration 5s
          health_uri /health
          health_interval 2s
        }
      }

volumes:
  postgres:
  temporal:
