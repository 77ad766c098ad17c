# Runs the tests on a real machine of each kind, and packages a release. A tag such as v0.1.0 also makes a draft of it.
name: platforms

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  GRADLE_VERSION: "9.3.1"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        machine: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-15, macos-15-intel]
    runs-on: ${{ matrix.machine }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: |
            25
            17
      - uses: gradle/actions/setup-gradle@v5
        with:
          gradle-version: ${{ env.GRADLE_VERSION }}
      - name: Let the tests make containers
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Test
        env:
          SEPARATOR: ${{ runner.os == 'Windows' && ';' || ':' }}
        run: |
          HEAPSETS_JDKS=$(env | sed -En 's/^JAVA_HOME_(17|25)_[A-Z0-9]+=//p' | paste -sd "$SEPARATOR" -)
          export HEAPSETS_JDKS
          # On Linux, some tests attach to the JVM of another user.
          if [ "$RUNNER_OS" = Linux ]; then sudo -E env "PATH=$PATH" scripts/test; else scripts/test; fi

  # Actions do not run inside an Alpine container on Arm, so the job starts the container itself.
  test-alpine:
    strategy:
      fail-fast: false
      matrix:
        machine: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.machine }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: gradle/actions/setup-gradle@v5
        with:
          gradle-version: ${{ env.GRADLE_VERSION }}
      - name: Test
        run: |
          gradle_home=$(dirname "$(realpath "$(command -v gradle)")")/..
          docker run --rm --init --env CI --volume "$PWD:/heapsets" --volume "$gradle_home:/gradle" --workdir /heapsets \
            rust:alpine sh -ec '
              apk add bash build-base coreutils maven openjdk17-jdk openjdk25-jdk
              PATH=$PATH:/gradle/bin scripts/test'

  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - uses: gradle/actions/setup-gradle@v5
        with:
          gradle-version: ${{ env.GRADLE_VERSION }}
      - run: scripts/clippy
      - run: scripts/package
      - uses: actions/upload-artifact@v5
        with:
          name: dist
          path: dist

  # The jobs above test what each machine builds. This one tests the files that users get.
  test-package:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        include:
          - { machine: ubuntu-24.04, platform: linux-x86_64-glibc, library: libheapsets.so, command: heapsets }
          - { machine: ubuntu-24.04-arm, platform: linux-aarch64-glibc, library: libheapsets.so, command: heapsets }
          - { machine: windows-2025, platform: windows-x86_64, library: heapsets.dll, command: heapsets.exe }
          - { machine: macos-15, platform: macos-aarch64, library: libheapsets.dylib, command: heapsets }
          - { machine: macos-15-intel, platform: macos-x86_64, library: libheapsets.dylib, command: heapsets }
    runs-on: ${{ matrix.machine }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - name: Unpack and test
        env:
          PLATFORM: ${{ matrix.platform }}
          HEAPSETS_LIBRARY: unpacked/${{ matrix.library }}
          HEAPSETS_COMMAND: unpacked/${{ matrix.command }}
          HEAPSETS_DIST: unpacked
        run: |
          if [ "$RUNNER_OS" = Windows ]; then unzip -q dist/*-"$PLATFORM".zip; else tar -xzf dist/*-"$PLATFORM".tar.gz; fi
          mv heapsets-*/ unpacked
          HEAPSETS_JDKS=$JAVA_HOME cargo test --locked --package heapsets-java-tests --test platforms --test jvm --test builds \
            -- attach:: run:: files:: elements:: leaks:: fail_sets_the_status growth::each_leak

  release:
    if: github.ref_type == 'tag'
    needs: [test, test-alpine, test-package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        working-directory: dist
        run: |
          files=(*.tar.gz *.zip heapsets.jar)
          sha256sum "${files[@]}" >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag "${files[@]}" SHA256SUMS
