# Deskhand in production. docs/deployment.md says what goes into .env.

x-deskhand: &deskhand
  build: .
  env_file: .env
  environment: &environment
    DESKHAND_PRODUCTION: "on"
    DESKHAND_SECRET_KEY: ${DESKHAND_SECRET_KEY:?set it in .env}
    DESKHAND_PROXIES: ${DESKHAND_PROXIES:-1}
    DESKHAND_HOSTS: web,${DESKHAND_HOSTS:-} # a monitor on this network asks for it by name
    DESKHAND_DATA_DIR: /data
    DESKHAND_HEARTBEAT_FILE: /tmp/alive
    DATABASE_URL: postgresql://deskhand:${POSTGRES_PASSWORD:?set it in .env}@postgres/deskhand
    REDIS_URL: redis://redis/0
  volumes: ["data:/data"]
  init: true
  restart: unless-stopped
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-celery: &celery
  <<: *deskhand
  stop_grace_period: 70s # a run's deadline, and some
  healthcheck:
    test: ["CMD-SHELL", "find \"$$DESKHAND_HEARTBEAT_FILE\" -mmin -1 | grep -q ."]
    interval: 30s
    start_period: 60s

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: deskhand
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256mb
    restart: unless-stopped
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "deskhand"]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7
    command: ["redis-server", "--save", ""] # it carries only wake-ups, so it need keep nothing
    restart: unless-stopped
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 5s

  migrate:
    <<: *deskhand
    command: ["deskhand", "migrate", "--no-input"]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *deskhand
    command: ["deskhand", "start", "web", "--bind", "0.0.0.0:8000"]
    environment:
      <<: *environment
      WEB_CONCURRENCY: ${WEB_CONCURRENCY:-2}
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/healthz", timeout=5)
      interval: 10s
      start_period: 60s

  chat:
    <<: *celery
    command: ["deskhand", "start", "chat"]
    deploy: {replicas: 2} # one for each core

  background:
    <<: *celery
    command: ["deskhand", "start", "background"]

  beat:
    <<: *celery
    command: ["deskhand", "start", "beat"]

volumes:
  data:
  postgres:
