# Built from the repository's root, as docker-compose.yml does.
FROM python:3.11-slim

WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY designs designs
COPY storage storage
COPY service service
RUN pip install --no-cache-dir --constraint constraints.txt ".[postgres]"
RUN useradd --uid 10001 --create-home fewruns && install -d -o fewruns -m 700 /data

USER fewruns
WORKDIR /data
ENV FEWRUNS_HOST=0.0.0.0 FEWRUNS_PORT=8000 FEWRUNS_STATE_DIR=/data
EXPOSE 8000
CMD ["fewruns", "serve"]
