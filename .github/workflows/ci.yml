name: CI

on: [push, pull_request]

jobs:
  verify:
    runs-on: ubuntu-latest
    # The tests use Debian's builds of their servers and of Chromium.
    container: debian:bookworm
    env:
      MAVEN_VERSION: 3.10.3
    steps:
      - run: apt-get update && apt-get install --yes bzip2 ca-certificates curl git maven openjdk-17-jdk-headless
      # Debian's Maven is older than 3.10, so it only downloads the required one.
      - name: Install Maven 3.10
        working-directory: /opt
        run: |
          mvn -B --quiet dependency:copy "-Dartifact=org.apache.maven:apache-maven:$MAVEN_VERSION:tar.gz:bin" -DoutputDirectory=/opt
          tar --extract --file "apache-maven-$MAVEN_VERSION-bin.tar.gz"
          echo "/opt/apache-maven-$MAVEN_VERSION/bin" >> "$GITHUB_PATH"
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run
