# docs/reference/deployment.md explains this stack. Settings go in a file named .env beside this one.
x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # This driver rotates its files.
  logging: {driver: local}

x-check: &check
  interval: 30s
  timeout: 20s
  start_period: 2m

x-qgeval: &qgeval
  <<: *service
  # No common `image`: services that build one name side by side collide. They share its layers.
  build: .
  init: true
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://qgeval@postgres/qgeval
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    CELERY_BROKER_URL: redis://redis/0
  volumes:
    - data:/data
    - cache:/cache
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  web:
    <<: *qgeval
    command: [web, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *check
      # It passes while Redis or a worker is down, since raters need neither.
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/')"]
  models:
    <<: *qgeval
    command: [worker, --queue, models]
    healthcheck: {<<: *check, test: [CMD, qgeval, health, models]}
  short:
    <<: *qgeval
    command: [worker, --queue, short]
    deploy: {replicas: 2}
    healthcheck: {<<: *check, test: [CMD, qgeval, health, short]}
  training:
    <<: *qgeval
    command: [worker, --queue, training]
    healthcheck: {<<: *check, test: [CMD, qgeval, health, training]}
  scheduler:
    <<: *qgeval
    command: [scheduler]
    healthcheck: {<<: *check, test: [CMD, qgeval, health, scheduler]}

  postgres:
    <<: *service
    image: postgres:17
    user: postgres
    # Parallel queries on a large project can outgrow Docker's 64 MB.
    shm_size: 256mb
    environment:
      POSTGRES_USER: qgeval
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, qgeval]
      interval: 3s
      retries: 20
  redis:
    <<: *service
    image: redis:7
    user: redis
    # A message only wakes a worker and is sent again if lost, so Redis keeps nothing.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 3s
      retries: 20

volumes:
  data:
  cache:
  postgres:
