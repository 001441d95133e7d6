name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  platforms:
    runs-on: ubuntu-22.04
    outputs:
      list: ${{ steps.read.outputs.list }}
    steps:
      - uses: actions/checkout@v4
      - id: read
        run: echo "list=$(jq -c 'map(select(.runner))' packages/native/platforms.json)" >> "$GITHUB_OUTPUT"

  addon:
    needs: platforms
    strategy:
      matrix:
        include: ${{ fromJSON(needs.platforms.outputs.list) }}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      # Outside CI's mode the tests run without the WebAssembly toolchain, which only the last job needs.
      - run: npm test
        env:
          CI: ""
      - uses: actions/upload-artifact@v4
        with:
          name: addon-${{ matrix.name }}
          path: packages/native/varve.${{ matrix.name }}.node
          if-no-files-found: error

  musl:
    runs-on: ubuntu-22.04
    container: node:20-alpine
    steps:
      - uses: actions/checkout@v4
      - run: apk add --no-cache build-base rustup && rustup-init -y --profile minimal
      - run: PATH="$HOME/.cargo/bin:$PATH" npm test
        env:
          CI: ""
      - uses: actions/upload-artifact@v4
        with:
          name: addon-linux-x64-musl
          path: packages/native/varve.linux-x64-musl.node
          if-no-files-found: error

  pack:
    needs: [addon, musl]
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/download-artifact@v4
        with:
          pattern: addon-*
          merge-multiple: true
          path: packages/native
      - run: rustup target add wasm32-unknown-unknown && sudo apt-get update && sudo apt-get install -y clang llvm
      - run: node packages/native/scripts/build-wasm.mjs --required
      - run: npm run build && node scripts/pack.mjs tarballs
      - uses: actions/upload-artifact@v4
        with:
          name: tarballs
          path: tarballs
