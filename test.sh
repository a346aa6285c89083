#!/usr/bin/env bash
# Installs the programs and JDKs that the tests need, then runs `mvn verify` with the given arguments.
# Needs JDK 25 and Maven 3.10. Tests whose program cannot be installed are skipped; with CI=true, that is an error.
set -euo pipefail
cd "$(dirname "$0")"

# Each entry is a program's path (a glob), its Debian package, and the package's service if it has one.
readonly PROGRAMS=(
  '/usr/lib/postgresql/*/bin/postgres postgresql postgresql'
  '/usr/sbin/mariadbd mariadb-server mariadb'
  '/usr/bin/mariadb-install-db mariadb-server mariadb'
  '/usr/bin/redis-server redis-server redis-server'
  '/usr/bin/redis-cli redis-tools'
  '/usr/bin/etcd etcd-server etcd'
  '/usr/bin/prometheus prometheus prometheus'
  '/usr/bin/promtool promtool'
  '/usr/bin/chromium chromium'
  '/usr/bin/chromedriver chromium-driver'
  '/usr/bin/openssl openssl'
  '/usr/bin/setpriv util-linux'
)
readonly JDK_VERSIONS=(8 11 17 21 25)
# Debian has no Consul.
readonly CONSUL_VERSION=1.7.3
# The package dev.weir.harness searches the same locations as has_jdk and has_consul.
readonly CONDA_DIRECTORY=$HOME/.cache/weir
# While this file exits with 101, installing a package does not start its service.
readonly SERVICE_POLICY=/usr/sbin/policy-rc.d

has_command() {
  command -v "$1" >/dev/null
}

has_jdk() {
  local version=$1 variable=JAVA$1_HOME home
  [[ -z ${!variable:-} && $version != "$maven_jdk_version" && ! -x $CONDA_DIRECTORY/jdk-$version/bin/javac ]] || return 0
  for home in /usr/lib/jvm/*; do
    if [[ -x $home/bin/javac ]] && grep -qsE "^JAVA_VERSION=\"(1\.)?${version}[.\"]" "$home/release"; then
      return 0
    fi
  done
  return 1
}

has_consul() {
  [[ -x ${CONSUL:-$CONDA_DIRECTORY/consul/bin/consul} ]]
}

# Prints the entries of PROGRAMS that are not installed, then one in the same format for each missing JDK.
list_missing_packages() {
  local entry version
  for entry in "${PROGRAMS[@]}"; do
    compgen -G "${entry%% *}" >/dev/null || echo "$entry"
  done
  for version in "${JDK_VERSIONS[@]}"; do
    has_jdk "$version" || echo "JDK-$version openjdk-$version-jdk-headless"
  done
}

run_as_root() {
  if [[ $EUID == 0 ]]; then
    "$@"
  elif [[ -t 0 ]]; then
    sudo "$@"
  else
    sudo --non-interactive "$@"
  fi
}

# Installs the missing packages that this release of Debian has. The tests start their own servers,
# so the services of those packages are neither started nor left enabled.
install_packages() (
  local package service packages=() services=()
  [[ -n $(list_missing_packages) ]] || return 0
  if ! has_command apt-get || ! run_as_root true 2>/dev/null; then
    echo 'test.sh: installing packages needs apt-get, and root or sudo.' >&2
    return 0
  fi
  run_as_root apt-get update --quiet || return
  while read -r _ package service; do
    if [[ $(LC_ALL=C apt-cache policy "$package") =~ Candidate:\ [0-9] ]]; then
      packages+=("$package")
      [[ -z $service ]] || services+=("$service")
    fi
  done < <(list_missing_packages)
  ((${#packages[@]} > 0)) || return 0
  if [[ ! -e $SERVICE_POLICY ]]; then
    trap 'run_as_root rm -f "$SERVICE_POLICY"' EXIT
    run_as_root sh -c "printf '#!/bin/sh\nexit 101\n' >$SERVICE_POLICY && chmod 755 $SERVICE_POLICY" || return
  fi
  run_as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends "${packages[@]}" || return
  if ((${#services[@]} > 0)) && has_command systemctl; then
    run_as_root systemctl --quiet disable "${services[@]}"
  fi
)

# Arguments: the name of the environment, and the conda-forge package to install in it.
create_conda_environment() {
  echo "test.sh: installing $2 in $CONDA_DIRECTORY/$1"
  micromamba create --yes --quiet --prefix "$CONDA_DIRECTORY/$1" --override-channels --channel conda-forge "$2"
}

install_conda_packages() {
  local version status=0
  has_command micromamba || return 0
  for version in "${JDK_VERSIONS[@]}"; do
    has_jdk "$version" || create_conda_environment "jdk-$version" "openjdk=$version" || status=$?
  done
  has_consul || create_conda_environment consul "consul=$CONSUL_VERSION" || status=$?
  return "$status"
}

# Prints one line for each missing program, with the way to install it.
describe_missing_programs() {
  local program package
  while read -r program package _; do
    if [[ $program == JDK-* ]]; then
      echo "test.sh: JDK ${program#JDK-} is missing: set JAVA${program#JDK-}_HOME, or put micromamba on PATH and run this again."
    else
      echo "test.sh: $program is missing: install Debian's $package as root."
    fi
  done < <(list_missing_packages)
  has_consul || echo 'test.sh: Consul is missing: set CONSUL to the program, or put micromamba on PATH and run this again.'
}

if ! has_command mvn; then
  echo 'test.sh: mvn is not on PATH. The build needs JDK 25 and Maven 3.10.' >&2
  exit 1
fi
# The enforcer plugin rejects an older JDK or Maven before anything is installed.
mvn --batch-mode --quiet --non-recursive validate
maven_jdk_version=$(mvn --batch-mode --version | sed -nE 's/^Java version: ([0-9]+).*/\1/p')

install_packages || echo 'test.sh: the installation of Debian packages failed.' >&2
install_conda_packages || echo 'test.sh: the installation of conda-forge packages failed.' >&2
missing_programs=$(describe_missing_programs)
if [[ -n $missing_programs ]]; then
  echo "$missing_programs" >&2
  if [[ ${CI:-} == true ]]; then
    echo 'test.sh: with CI=true, no test may be skipped for a missing program.' >&2
    exit 1
  fi
fi

status=0
mvn verify "$@" || status=$?
if [[ -n $missing_programs ]]; then
  echo 'test.sh: the tests that need the following programs were skipped.' >&2
  echo "$missing_programs" >&2
fi
exit "$status"
