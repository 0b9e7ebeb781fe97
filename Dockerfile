FROM --platform=$BUILDPLATFORM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH make build

# Not an empty image: shell steps need a shell and its tools.
FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --create-home ravi \
 && install -d -m 0700 -o ravi -g ravi /var/lib/ravi \
 && mkdir -p /run/secrets
COPY --from=build /src/bin/ravi /usr/local/bin/ravi
USER 10001:10001
WORKDIR /home/ravi
ENV RAVI_STATE=/var/lib/ravi
VOLUME /var/lib/ravi
EXPOSE 7284
# As PID 1 ravi reaps orphans and passes signals on, so it needs no init.
ENTRYPOINT ["ravi"]
CMD ["serve", "--listen", ":7284", "--secrets-dir", "/run/secrets"]
