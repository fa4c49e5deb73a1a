# Sourced from the top of the repository. Puts the programs that the tests and
# linters need on PATH, installing those that are missing into .ci/tools.

missing() { ! command -v "$1" >/dev/null; }

debian=()
missing chromium && debian+=(chromium)
missing gpg && debian+=(gnupg)
missing ssh-keygen && debian+=(openssh-client)
missing pgrep && debian+=(procps)
missing tmux && debian+=(tmux)
missing make && debian+=(make)
missing initdb && ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null && debian+=(postgresql)
missing pgbouncer && [ ! -x /usr/sbin/pgbouncer ] && debian+=(pgbouncer)
if ((${#debian[@]})); then
  apt-get update -q
  DEBIAN_FRONTEND=noninteractive apt-get install -qy "${debian[@]}"
fi

# Only these are linked: the environment also holds a git, which must not
# replace the machine's.
PATH=$PWD/.ci/tools/bin:$PATH
conda=()
for package in gitea=1.25.5 gh glab git-lfs golangci-lint=2.12.2; do
  missing "${package%=*}" && conda+=("$package")
done
if ((${#conda[@]})); then
  micromamba create -qy -p "$PWD/.ci/tools/env" -c conda-forge "${conda[@]}"
  mkdir -p .ci/tools/bin
  for package in "${conda[@]}"; do
    ln -sf "../env/bin/${package%=*}" .ci/tools/bin/
  done
fi

# A git that takes hooks from its settings, under a name of its own.
if missing newest-git; then
  micromamba create -qy -p "$PWD/.ci/tools/git" -c conda-forge 'git>=2.56'
  mkdir -p .ci/tools/bin
  ln -sf ../git/bin/git .ci/tools/bin/newest-git
fi

# The tests keep the same stamp, so they do not install again.
for tools in testdata/pi testdata/hooks testdata/agents; do
  if ! cmp -s $tools/package-lock.json $tools/node_modules/.installed-lock; then
    (cd $tools && npm ci --no-audit --no-fund && cp package-lock.json node_modules/.installed-lock)
  fi
done
