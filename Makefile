SHELL := bash
.SHELLFLAGS := -euo pipefail -c

TOOLS := $(CURDIR)/.tools
PACKAGES ?= ./...
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64
BENCH ?= .
LINT_VERSION := 2.12.2
GOLANGCI_LINT ?= $(TOOLS)/golangci-lint-$(LINT_VERSION)/bin/golangci-lint
LINT_RULES_MODULE := github.com/quasilyte/go-ruleguard/dsl
DUCKDB_VERSION := 1.5.1
DUCKDB ?= $(TOOLS)/duckdb-$(DUCKDB_VERSION)/bin/duckdb
MYSQLD ?= $(TOOLS)/mysql-8.4/bin/mysqld $(TOOLS)/mysql-5.7/bin/mysqld
SPARK_PYTHON ?= $(TOOLS)/spark/bin/python
MODULES := . bench
GRAPHQL_SCHEMA := router/internal/graphql/schema
JAVA8 ?= $(TOOLS)/java8/bin/java
GSON ?= /usr/share/java/gson.jar
JUNIT ?= /usr/share/java/junit4.jar

# The binary is static. A build with cgo works too, and compiles no C library: see cgo_test.go.
export CGO_ENABLED := 0
# Compiling and linting take most of CI's time, and less of it with fewer collections.
build test test-mysql lint: export GOGC := 400
# The linter caches findings with their files' absolute paths, so a cache that checkouts share reports on the wrong files.
lint: export GOLANGCI_LINT_CACHE := $(TOOLS)/lint-cache
export FEATREG_TEST_BINARY := $(CURDIR)/featreg
export FEATREG_TEST_DUCKDB := $(DUCKDB)

# The race detector needs cgo. SQLite is translated C, which checks on each pointer would only slow.
RACE_TEST := CGO_ENABLED=1 go test -race -exec 'env -u GOGC' \
	-gcflags=all=-dwarf=false -gcflags='modernc.org/...=-dwarf=false -d=checkptr=0'
PLAIN_TEST := go test -exec 'env -u GOGC'
# These run without the race detector, to keep CI short. `make test UNRACED=` has it watch all.
UNRACED ?= web internal/cli internal/files
ALL_TESTED = $(shell go list -e $(PACKAGES))
PLAIN_TESTED = $(filter $(addprefix %/featreg/,$(UNRACED)),$(ALL_TESTED))
RACE_TESTED = $(filter-out $(PLAIN_TESTED),$(ALL_TESTED))
# Each test process starts the servers that it needs, and stops them.
run-tests = $(if $2,$1 -vet=off -count=1 -timeout=12m -json $2 | go run ./scripts/testreport)

.PHONY: java-deps test-java8 lint-java
.PHONY: build dist test test-raced test-unraced test-deps system-deps test-mysql test-faults test-spark bench generate lint check-generated

build:
	go build -o featreg .

dist: java-deps
	rm -rf dist
	for platform in $(PLATFORMS); do \
		export GOOS=$${platform%-*} GOARCH=$${platform#*-}; \
		go build -buildvcs=true -trimpath -ldflags='-s -w' -o dist/featreg-$$platform$$(go env GOEXE) .; \
	done
	scripts/mvn --quiet -Pdist -DskipTests package -Dbuild.folder=$(CURDIR)/dist/java
	mv dist/java/featreg-java-*.jar dist/
	rm -r dist/java
	cp java/pom.xml dist/featreg-java.pom
	cd dist && shasum -a 256 featreg-* > SHA256SUMS

test: test-raced test-unraced

test-raced: test-deps build
	@go list $(PACKAGES) | grep -c . >/dev/null # fails if they name no package
	@$(call run-tests,$(RACE_TEST),$(RACE_TESTED))

test-unraced: test-deps build
	@$(call run-tests,$(PLAIN_TEST),$(PLAIN_TESTED))

test-deps: system-deps $(DUCKDB)

system-deps:
	@scripts/install-test-deps

java-deps:
	@scripts/install-test-deps java

test-java8: test-deps build $(JAVA8)
	FEATREG_TEST_JAVA=$(JAVA8) go test ./java -count=1

test-mysql: test-deps build $(MYSQLD)
	for mysqld in $(MYSQLD); do \
		$$mysqld --version; \
		FEATREG_TEST_MYSQL= FEATREG_TEST_MYSQLD=$$mysqld $(call run-tests,$(PLAIN_TEST),$(PACKAGES)); \
	done

test-faults: test-deps build
	go test ./internal/faults -count=1 -timeout=30m -full

test-spark: build $(SPARK_PYTHON)
	FEATREG_TEST_SPARK_PYTHON=$(SPARK_PYTHON) go test ./internal/cli -tags spark -run Spark -count=1

bench: test-deps build
	cd bench && go test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 2h

generate:
	go tool templ generate
	go run ./scripts/reference
	cd $(GRAPHQL_SCHEMA) && go tool gqlgen generate

# Later JDKs call Java 8 obsolete, which is all that -options leaves out.
lint-java: java-deps
	javac --release 8 -Xlint:all,-options -Werror -cp $(GSON):$(JUNIT) -d $(TOOLS)/java-lint/classes \
		$$(git ls-files 'java/*.java')
	javadoc --release 8 -quiet -Xdoclint:all -Xwerror -cp $(GSON) -d $(TOOLS)/java-lint/javadoc \
		-sourcepath java/src/main/java io.github.featreg

lint: lint-java $(GOLANGCI_LINT)
	@unformatted=$$(git ls-files -z '*.go' | xargs -0 gofmt -l); \
		[ -z "$$unformatted" ] || { echo "Run gofmt -w on: $$unformatted"; exit 1; }
	for module in $(MODULES); do (cd $$module && go mod download $(LINT_RULES_MODULE) && go vet ./... && $(GOLANGCI_LINT) run ./...); done

check-generated:
	for module in $(MODULES); do go -C $$module mod tidy -diff; done
	go tool templ generate -check
	go run ./scripts/reference -check
	cd $(GRAPHQL_SCHEMA) && before=$$(cksum *.go) && go tool gqlgen generate && \
		{ [ "$$before" = "$$(cksum *.go)" ] || { echo "$(GRAPHQL_SCHEMA): the generated code was out of date"; exit 1; }; }

$(TOOLS)/golangci-lint-%/bin/golangci-lint:
ifneq ($(shell command -v micromamba),) # prebuilt, which saves minutes
	micromamba create -y -q -p $(TOOLS)/golangci-lint-$* -c conda-forge golangci-lint=$*
else
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$*
endif

$(TOOLS)/duckdb-%/bin/duckdb: | system-deps
ifneq ($(shell command -v micromamba),)
	micromamba create -y -q -p $(TOOLS)/duckdb-$* -c conda-forge duckdb-cli=$*
else # the same engine, from DuckDB's Go module, at the version in scripts/duckdb/go.mod
	CGO_ENABLED=1 go -C scripts/duckdb build -o $@ .
endif

$(TOOLS)/java8/bin/java:
	micromamba create -y -q -p $(TOOLS)/java8 -c conda-forge openjdk=8

$(TOOLS)/mysql-8.4/bin/mysqld:
	micromamba create -y -q -p $(TOOLS)/mysql-8.4 -c conda-forge mysql-server=8.4

$(TOOLS)/mysql-5.7/bin/mysqld:
	micromamba create -y -q -p $(TOOLS)/mysql-5.7 -c conda-forge mysql=5.7

$(TOOLS)/spark/bin/python:
	micromamba create -y -q -p $(TOOLS)/spark -c conda-forge pyspark
