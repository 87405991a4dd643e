# From the repository's root: docker build -f docker/Dockerfile -t kgrec .

FROM python:3.11-slim AS packages
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
RUN python -m venv --without-pip /opt/venv
COPY constraints.txt ./

FROM packages AS store-packages
RUN pip --python /opt/venv/bin/python install -c constraints.txt oxigraph

FROM packages AS kgrec-packages
COPY . .
RUN pip --python /opt/venv/bin/python install -c constraints.txt . \
    && find /opt/venv -type d -name tests -prune -exec rm -r {} +

FROM python:3.11-slim AS runtime
RUN useradd --uid 10001 --create-home kgrec && install -d -o kgrec -g kgrec /data
ENV PATH=/opt/venv/bin:$PATH
USER 10001
WORKDIR /data
VOLUME /data

# The Oxigraph server that the tests use, for compose.replicas.yaml.
FROM runtime AS store
COPY --from=store-packages /opt/venv /opt/venv
COPY docker/healthcheck.py /opt/healthcheck.py
EXPOSE 7878
HEALTHCHECK --interval=10s --start-period=1m CMD ["python", "/opt/healthcheck.py", "http://127.0.0.1:7878/query?query=ASK%7B%7D"]
ENTRYPOINT ["oxigraph"]
CMD ["serve", "--location", "/data/store", "--bind", "0.0.0.0:7878"]

FROM runtime AS kgrec
COPY --from=kgrec-packages /opt/venv /opt/venv
COPY docker/healthcheck.py /opt/healthcheck.py
ENV KGREC_HOST=0.0.0.0 KGREC_PORT=8000 KGREC_STORE=/data/store XDG_CACHE_HOME=/data/cache
EXPOSE 8000
# A start may have to rebuild the views of a large store.
HEALTHCHECK --interval=10s --start-period=30m CMD ["python", "/opt/healthcheck.py"]
ENTRYPOINT ["kgrec"]
CMD ["serve"]
