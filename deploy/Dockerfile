# One node of the team server. From the repository's root:
#   docker build --file deploy/Dockerfile --build-arg EXTRAS=team,voice --tag tacit .
FROM python:3.11.14-slim-trixie AS build
ARG EXTRAS=team
WORKDIR /source
COPY constraints.txt LICENSE pyproject.toml README.md ./
COPY server server
RUN python -m venv /opt/tacit \
    && /opt/tacit/bin/pip install --no-cache-dir --constraint constraints.txt ".[$EXTRAS]"

FROM python:3.11.14-slim-trixie
RUN useradd --uid 10001 --create-home tacit \
    && install --directory --owner tacit --mode 700 /data /models
COPY --from=build /opt/tacit /opt/tacit
ENV PATH=/opt/tacit/bin:$PATH TACIT_HOME=/data HF_HOME=/models
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8700
# Not /ready: a node whose model server is down gains nothing from a restart.
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client; c = http.client.HTTPConnection('127.0.0.1', 8700); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
# With no shell between them, SIGTERM reaches the server, which drains.
ENTRYPOINT ["tacit"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8700"]
