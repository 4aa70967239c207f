# The MCP server over HTTP. From the top of the checkout:
#   docker build -f packaging/docker/Dockerfile -t syrup .
FROM --platform=$BUILDPLATFORM golang:1.27 AS build
WORKDIR /src
ENV GOTOOLCHAIN=auto
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN GOARCH=$TARGETARCH CGO_ENABLED=0 go build -trimpath -tags timetzdata -ldflags '-s -w' -o /out/syrup-mcp ./cmd/syrup-mcp \
 && packaging/notices.sh >/out/THIRD-PARTY-NOTICES.txt \
 && mkdir -p /writable/data /writable/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /
COPY --from=build --chown=65532:65532 /writable/ /
USER 65532:65532
ENV SYRUP_HOME=/data HOME=/data
VOLUME /data
EXPOSE 3122
# It starts only when told who provides TLS: add --tls-cert and --tls-key, or --behind-proxy.
ENTRYPOINT ["/syrup-mcp", "serve", "--http", "0.0.0.0:3122"]
