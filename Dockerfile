# UNTESTED: this has not been built or run with a Docker engine.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
COPY internal/node/zstd/go.mod internal/node/zstd/
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /featreg . && mkdir /data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /featreg /usr/local/bin/featreg
COPY --from=build --chown=nonroot:nonroot /data /data
# SQLite's default file, featreg.db, goes here.
WORKDIR /data
VOLUME /data
ENV FEATREG_LISTEN=0.0.0.0:8080
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/featreg"]
CMD ["serve"]
