# Functions that put the Windows build of Python, and Rubricator's Windows wheels, in a folder. They run on Debian.
# The scripts that source this file run in the project's root.

WORK=$(realpath -m "${WINDOWS_WORK:-build/windows}")
PYTHON_VERSION=3.11

apt_install() {
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    dpkg -s "$@" >/dev/null 2>&1 && return
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# conda-forge's Python comes with Microsoft's C++ runtime, which torch and ONNX Runtime need and do not ship.
fetch_python() {
    if ! command -v micromamba >/dev/null; then
        echo "This needs micromamba on the PATH. https://mamba.readthedocs.io says how to install it." >&2
        exit 1
    fi
    [ -f "$WORK/conda/python.exe" ] ||
        micromamba create --yes --quiet --prefix "$WORK/conda" --platform win-64 --override-channels \
            --channel conda-forge "python=$PYTHON_VERSION"
    if [ ! -x "$WORK/tools/bin/uv" ]; then
        apt_install python3-venv
        python3 -m venv "$WORK/tools"
        "$WORK/tools/bin/pip" install --quiet uv huggingface-hub numpy platformdirs regex tokenizers
    fi
}

# copy_python FOLDER: a Python that needs no PATH, and that ignores every other Python on the computer.
copy_python() {
    local folder=$1 conda=$WORK/conda
    fetch_python
    rm -rf "$folder"
    mkdir -p "$folder"
    cp -r "$conda"/{DLLs,Lib,python.exe,pythonw.exe} "$conda"/*.dll "$folder"
    cp "$conda"/Library/bin/*.dll "$folder"
    # Windows 10 has the C runtime itself. Nothing uses Tk.
    (cd "$folder" && rm -rf api-ms-win-*.dll ucrtbase.dll tcl*.dll tk*.dll DLLs/_tkinter.pyd DLLs/*.pdb \
        Lib/{test,tkinter,idlelib,turtledemo,site-packages})
    printf '%s\n' Lib DLLs . 'import site' >"$folder/python${PYTHON_VERSION/./}._pth"
}

# install_wheels FOLDER REQUIREMENT...: pip would judge each dependency's markers by the system that it runs on.
install_wheels() {
    local folder=$1
    shift
    "$WORK/tools/bin/uv" pip install --quiet --python "$WORK/tools/bin/python" --link-mode copy \
        --python-platform x86_64-pc-windows-msvc --python-version "$PYTHON_VERSION" \
        --target "$folder/Lib/site-packages" "$@"
    rm -rf "$folder/Lib/site-packages/bin" # launchers for Linux
}
