export CGO_ENABLED = 0
PREFIX ?= $(HOME)/.local

.PHONY: run build install dist test soak lint bench

# Plans, applies and serves routines/, which keeps every version of the files in docs/.
run: export RAVI_STATE = $(CURDIR)/.state
run: export RAVI_VAR_folder = $(CURDIR)/docs
run: export RAVI_VAR_every = 5s
run: build
	bin/ravi plan routines
	bin/ravi apply routines --execute >/dev/null
	@printf '\n%s\n\n  %s\n  %s\n\n' \
		'A cron is about to list docs/ into a base, and a trigger to copy each file. Then, in another terminal:' \
		"bin/ravi --state .state emit snapshots.restore --data '{\"path\": \"language.md\"}'" \
		'bin/ravi --state .state bases rows query files'
	@exec bin/ravi serve

build:
	go build -ldflags='-s -w' -o bin/ravi ./cmd/ravi

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install bin/ravi '$(DESTDIR)$(PREFIX)/bin/ravi'

# Archives and packages in dist/: a release on a tagged commit, and otherwise a snapshot.
dist:
	goreleaser release --clean $(if $(shell git tag --points-at HEAD),,--snapshot)

# Where PostgreSQL is installed, the store's and the engine's tests run a second time, on it.
test: export RAPID_SEED ?= 1
test:
	go run ./runtime/store/storetest/withpostgres sh -ec ' \
		go test -timeout 40m ./...; \
		[ -z "$$RAVI_TEST_POSTGRES" ] || RAVI_TEST_STORE=postgres go test -timeout 40m ./runtime/store ./runtime/base ./runtime/engine ./runtime/api'

# The fault tests at full size, with a new seed.
soak:
	RAVI_SOAK=1 go test -count 1 -timeout 2h -v -run 'RepeatNothing|LosesNothing|LoseNothing|HoldsUpNoOther' ./cmd/ravi/internal/faults

lint:
	go vet ./...
	golangci-lint run
	cd bench && go vet ./... && golangci-lint run

# Measures ravi beside its peers. ROWS=<regexp> picks rows; QUICK=1 shrinks them.
bench:
	cd bench && go run . -rows '$(value ROWS)' $(if $(QUICK),-quick)
