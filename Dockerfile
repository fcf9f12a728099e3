FROM python:3.11-slim-trixie

# Backups need a pg_dump as new as the server, which is 17 here and in compose.yaml.
# The fonts are for reports in scripts such as Chinese and Devanagari.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client-17 \
        fonts-noto-cjk fonts-noto-core \
    && rm -r /var/lib/apt/lists

# Without a GPU, build with --build-arg TORCH_INDEX=https://download.pytorch.org/whl/cpu
ARG TORCH_INDEX=https://pypi.org/simple
WORKDIR /source
COPY requirements.lock .
# That index lacks the locked versions of what torch needs, so those come with the rest.
RUN pip install --no-cache-dir --no-deps --constraint requirements.lock --index-url "$TORCH_INDEX" torch
COPY . .
RUN pip install --no-cache-dir --constraint requirements.lock '.[models]' \
    && useradd --create-home qgeval \
    && install --directory --owner qgeval /data /cache

USER qgeval
WORKDIR /home/qgeval
ENV QGEVAL_HOME=/data QGEVAL_CACHE=/cache/qgeval HF_HOME=/cache/huggingface
EXPOSE 8000
ENTRYPOINT ["qgeval"]
CMD ["serve", "--host", "0.0.0.0"]
