# shellcheck shell=bash

# private_apt FOLDER ARGUMENT...: apt-get with its lists and downloads in FOLDER, so that it needs no root.
private_apt() {
    mkdir -p "$1/lists/partial" "$1/archives/partial"
    apt-get -q -o "Dir::State::Lists=$1/lists" -o "Dir::Cache=$1" -o Debug::NoLocking=true \
        -o APT::Sandbox::User=root "${@:2}"
}
