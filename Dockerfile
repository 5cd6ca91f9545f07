FROM rust:1.100-bookworm AS build
WORKDIR /source
COPY scripts/setup scripts/
RUN sh scripts/setup
COPY . .
RUN cargo build --release --locked && python3 scripts/notices.py dist/notices

FROM debian:bookworm-slim
# A mounted repository belongs to another user, and git and crapgate refuse those unless told.
RUN apt-get update \
    && apt-get install -y --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system --add safe.directory '*' \
    && useradd --create-home --uid 1000 crapgate
COPY --from=build /source/target/release/crapgate /usr/local/bin/
COPY --from=build /source/LICENSE-APACHE /source/LICENSE-MIT /source/dist/notices /usr/share/doc/crapgate/
USER 1000
WORKDIR /repo
ENTRYPOINT ["crapgate"]
CMD ["mcp"]
