SHELL := bash
.SHELLFLAGS := -euo pipefail -c

TOOLS := $(CURDIR)/.tools
PACKAGES ?= ./...
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64
LINT_VERSION := 2.15.0
GOLANGCI_LINT ?= $(TOOLS)/golangci-lint-$(LINT_VERSION)/golangci-lint
MYSQLD ?= $(TOOLS)/mysql-8.4/bin/mysqld $(TOOLS)/mysql-5.7/bin/mysqld

# Each test process starts the servers that it needs, and stops them.
GO_TEST = FEATREG_TEST_BINARY=$(CURDIR)/featreg go test -race -count=1 -timeout=12m -json $(PACKAGES) | go run ./scripts/testreport

.PHONY: build dist test test-deps test-mysql generate lint check-generated

build:
	CGO_ENABLED=0 go build -o featreg .

dist:
	rm -rf dist
	for platform in $(PLATFORMS); do \
		export GOOS=$${platform%-*} GOARCH=$${platform#*-}; \
		CGO_ENABLED=0 go build -buildvcs=true -trimpath -ldflags='-s -w' -o dist/featreg-$$platform$$(go env GOEXE) .; \
	done
	cd dist && shasum -a 256 featreg-* > SHA256SUMS

test: test-deps build
	$(GO_TEST)

test-deps:
	@scripts/install-test-deps

test-mysql: test-deps build $(MYSQLD)
	for mysqld in $(MYSQLD); do \
		$$mysqld --version; \
		FEATREG_TEST_MYSQL= FEATREG_TEST_MYSQLD=$$mysqld $(GO_TEST); \
	done

generate:
	go tool templ generate

lint: $(GOLANGCI_LINT)
	@unformatted=$$(git ls-files -z '*.go' | xargs -0 gofmt -l); \
		[ -z "$$unformatted" ] || { echo "Run gofmt -w on: $$unformatted"; exit 1; }
	go vet ./...
	$(GOLANGCI_LINT) run ./...

check-generated:
	go tool templ generate -check

$(TOOLS)/golangci-lint-%/golangci-lint:
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$*

$(TOOLS)/mysql-8.4/bin/mysqld:
	micromamba create -y -q -p $(TOOLS)/mysql-8.4 -c conda-forge mysql-server=8.4

$(TOOLS)/mysql-5.7/bin/mysqld:
	micromamba create -y -q -p $(TOOLS)/mysql-5.7 -c conda-forge mysql=5.7
