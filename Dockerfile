FROM rust:1-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --locked --release

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home angel \
    && install -d -o angel -g angel /data
COPY --from=build /src/target/release/angel-server /src/target/release/angel /usr/local/bin/
USER 10001
ENV ANGEL_LISTEN=0.0.0.0:8080 ANGEL_DATABASE=/data/angel.db
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=3s --start-period=30s CMD ["curl", "-fsS", "http://127.0.0.1:8080/healthz"]
CMD ["angel-server"]
