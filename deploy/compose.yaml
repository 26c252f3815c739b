# The team server on one machine with a GPU. docs/deploy.md has the steps.
name: tacit

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-node: &node
  <<: *service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    args:
      EXTRAS: ${EXTRAS:-team}
  init: true
  cap_drop: [ALL]
  environment:
    TACIT_MODEL_URL: http://vllm:8000
    TACIT_API_KEY: ${VLLM_API_KEY:?Set it in deploy/.env, as docs/deploy.md shows}
    TACIT_DATABASE_URL: postgresql://tacit:${POSTGRES_PASSWORD:?Set it in deploy/.env, as docs/deploy.md shows}@postgres/tacit
    TACIT_REDIS_URL: redis://:${REDIS_PASSWORD:?Set it in deploy/.env, as docs/deploy.md shows}@redis
    TACIT_DRAIN_SECONDS: 60
  # Longer than the draining, or Docker would cut it short.
  stop_grace_period: 70s
  volumes: ["node-models:/models"]
  networks: [front, back]
  # Not on vLLM, whose first start takes long. Until it is up, /ready says so.
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  nginx:
    <<: *service
    image: nginx:1.31.1-alpine
    ports: ["${ADDRESS:-127.0.0.1}:${PORT:-8700}:8080"]
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
    networks: [front]
    stop_grace_period: 70s
    depends_on:
      node-a: { condition: service_healthy }
      node-b: { condition: service_healthy }

  node-a: *node
  node-b: *node

  vllm:
    <<: *service
    image: vllm/vllm-openai:v0.14.1
    entrypoint: [vllm, serve]
    command:
      - ${MODEL:-Qwen/Qwen2.5-Coder-32B-Instruct-AWQ}
      - --host=0.0.0.0
      - --port=8000
      - --enable-prefix-caching
      - --generation-config=vllm
      - --scheduling-policy=priority
      - --max-model-len=${MAX_MODEL_LEN:-8192}
      - --gpu-memory-utilization=0.95
      - --enable-lora
      - --max-loras=2
    environment:
      VLLM_API_KEY: ${VLLM_API_KEY:?Set it in deploy/.env, as docs/deploy.md shows}
      VLLM_NO_USAGE_STATS: 1
      # The nodes pass on no route that loads an adapter, so only this network can.
      VLLM_ALLOW_RUNTIME_LORA_UPDATING: "True"
    volumes:
      - vllm-models:/root/.cache/huggingface
      - adapters:/adapters
    networks: [back]
    shm_size: 8gb
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/health')"]
      start_period: 60m
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

  postgres:
    <<: *service
    image: pgvector/pgvector:0.8.1-pg17
    environment:
      POSTGRES_USER: tacit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env, as docs/deploy.md shows}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [back]
    shm_size: 1gb
    healthcheck:
      # Over TCP: while it sets itself up, it already answers on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tacit]
      interval: 5s
      start_period: 60s

  redis:
    <<: *service
    image: redis:8.8.0-alpine
    user: redis
    # It holds only limits and cached answers, which belong on no disk. From stdin, the password
    # stays out of the process list.
    command:
      - sh
      - -c
      - |
        exec redis-server - <<END
        requirepass "$$REDISCLI_AUTH"
        save ""
        maxmemory 512mb
        maxmemory-policy volatile-lru
        END
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set it in deploy/.env, as docs/deploy.md shows}
    networks: [back]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

networks:
  front:
  back:

volumes:
  adapters:
  node-models:
  postgres:
  vllm-models:
