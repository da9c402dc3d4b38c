.PHONY: demo test lint ffmpeg

demo: ffmpeg
	cargo run --release --locked --bin earmark -- spot demo/bulletin.opus -f demo/keywords.txt

test: ffmpeg
	@if [ "$$(uname)" = Linux ]; then for tool in icecast2 faketime openssl; do tools/install.sh $$tool $$tool || exit; done; fi
	cargo test --workspace --locked

lint:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --workspace --lib --no-deps --locked
	ruff check tools
	ruff format --check tools
	mypy tools
	shellcheck .ci/run tools/*.sh

ffmpeg:
	@tools/install.sh ffmpeg ffmpeg
