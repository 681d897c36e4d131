FROM python:3.11-slim AS build
WORKDIR /source
COPY requirements.txt .
RUN python -m venv /opt/deskhand \
 && /opt/deskhand/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN /opt/deskhand/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home deskhand \
 && install --directory --owner deskhand --mode 700 /data
COPY --from=build /opt/deskhand /opt/deskhand
ENV PATH=/opt/deskhand/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    DESKHAND_PRODUCTION=on \
    DESKHAND_DATA_DIR=/data \
    HF_HOME=/data/models
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["deskhand", "start", "web", "--bind", "0.0.0.0:8000"]
