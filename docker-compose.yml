# One server on SQLite, at http://127.0.0.1:8000:
#   docker compose up
#   docker compose exec fewruns fewruns token show
#
# Two replicas on PostgreSQL, at ports 8001 and 8002 (docs/teams.md has the rest):
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" >> .env
#   docker compose --profile postgres up replica

x-server: &server
  build:
    context: .
    dockerfile: service/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import os, http.client as h; c = h.HTTPConnection('127.0.0.1', os.environ['FEWRUNS_PORT']); c.request('GET', '/health'); assert c.getresponse().status == 200
    interval: 15s
    timeout: 5s
    start_period: 30s

x-settings: &settings
  FEWRUNS_TOKEN: ${FEWRUNS_TOKEN:-} # If it is empty, one is made and kept in the volume.
  FEWRUNS_ALLOWED_HOSTS: fewruns,replica,${FEWRUNS_ALLOWED_HOSTS:-}

services:
  fewruns:
    <<: *server
    environment: *settings
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data

  replica:
    <<: *server
    profiles: [postgres]
    deploy:
      replicas: 2
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      <<: *settings
      FEWRUNS_DATABASE: postgresql://fewruns@postgres/fewruns
      PGPASSWORD: ${POSTGRES_PASSWORD:-}
    ports:
      - 127.0.0.1:8001-8002:8000
    volumes:
      - token:/data

  postgres:
    image: postgres:15
    profiles: [postgres]
    restart: unless-stopped
    environment:
      POSTGRES_USER: fewruns
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-} # It refuses to start without one.
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=fewruns]
      interval: 5s
      start_period: 30s
    volumes:
      - postgres:/var/lib/postgresql/data

volumes:
  data:
  token:
  postgres:
