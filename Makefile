.PHONY: demo bench test test-rust test-page lint programs servers browser ffmpeg

# Debian puts nats-server under sbin.
export PATH := $(CURDIR)/.venv/bin:$(PATH):/usr/sbin

demo: ffmpeg
	cargo run --release --locked --bin earmark -- spot demo/bulletin.opus -f demo/keywords.txt

AUDIO = demo/stories.opus
bench: ffmpeg
	cargo build --release --locked --workspace --bins
	target/release/earmark-bench features "$(AUDIO)" --program target/release/earmark $(FLAGS)

test: test-rust test-page

test-rust: ffmpeg servers
	cargo test --workspace --locked

test-page: ffmpeg browser node_modules .venv
	cargo build --workspace --all-targets --locked
	npm test

lint: node_modules .venv
	@tools/install.sh shellcheck shellcheck
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --workspace --lib --no-deps --locked
	npm run lint
	ruff check tools
	ruff format --check tools
	mypy tools
	shellcheck .ci/run tools/*.sh

programs: ffmpeg servers browser

servers:
	@if [ "$$(uname)" = Linux ]; then for tool in icecast2 nats-server faketime openssl; do tools/install.sh $$tool $$tool || exit; done; fi

# CHROMIUM may name a browser that is not on the PATH.
browser:
	@[ -n "$$CHROMIUM" ] || tools/install.sh chromium chromium

ffmpeg:
	@tools/install.sh ffmpeg ffmpeg

node_modules: package-lock.json
	@command -v npm >/dev/null || { echo 'The page is tested with Node.js 26: install it from https://nodejs.org' >&2; exit 1; }
	npm ci --no-audit --no-fund
	touch $@

.venv: Makefile
	@python3 -c 'import ensurepip' 2>/dev/null || tools/install.sh python3-venv python3-venv
	python3 -m venv $@
	$@/bin/pip install --quiet ruff mypy numpy schemathesis
	touch $@
