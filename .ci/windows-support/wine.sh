# Functions that run Windows programs under Debian 12's Wine. Source python.sh first.

export WINEDEBUG=-all
# No offers to install Mono or Gecko, no debugger to hang a crash, and no entries in the Linux desktop's menu.
WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe,winemenubuilder.exe='
# Wine's own C++ runtime is switched off, so that a program which lacks Microsoft's fails as it would on Windows.
export WINEDLLOVERRIDES="$WINEDLLOVERRIDES;ucrtbase,mscms=n,b;msvcp140,msvcp140_1,vcruntime140,vcruntime140_1=n"
export HF_HUB_DISABLE_SYMLINKS=1 # Wine 8 reports success for a link that it did not make
export KMP_AFFINITY=disabled # torch's OpenMP would ask about NUMA nodes, which Wine cannot answer

# new_prefix FOLDER SITE_PACKAGES: an empty Windows 10, with the system libraries that Wine 8 lacks.
new_prefix() {
    export WINEPREFIX=$1
    local system=$1/drive_c/windows/system32 qt=$2/PySide6
    apt_install wine wine64 gcc-mingw-w64-x86-64-win32 xvfb xauth fonts-liberation
    rm -rf "$WINEPREFIX"
    wine winecfg -v win10 2>/dev/null
    wineserver --wait
    cp --remove-destination "$WORK/conda/ucrtbase.dll" "$system" # NumPy calls functions that Wine's lacks
    cp /usr/share/fonts/truetype/liberation/LiberationSans-*.ttf "$system/../Fonts"
    x86_64-w64-mingw32-gcc -shared -o "$system/bcryptprimitives.dll" .ci/windows-support/process_prng.c -lbcrypt
    _empty_library "$system" icuuc.dll "$qt/Qt6Core.dll"
    _empty_library "$system" mscms.dll "$qt/plugins/platforms/qwindows.dll"
}

# _empty_library FOLDER NAME USER: each function that USER imports from NAME reports failure, which Qt copes with.
_empty_library() {
    rm -f "$1/$2"
    x86_64-w64-mingw32-objdump -p "$3" |
        awk -v name="$2" '/DLL Name:/ { wanted = tolower($3) == name } !NF { wanted = 0 }
            wanted && $2 ~ /^[0-9]+$/ { print "__declspec(dllexport) long long " $3 "(void) { return 0; }" }' |
        x86_64-w64-mingw32-gcc -shared -o "$1/$2" -x c -
}

# in_wine PROGRAM ARGUMENT...: Windows's Python starts under Wine only if its standard streams are pipes.
in_wine() {
    true | wine "$@" 2>&1 | cat
}

# with_screen SCRIPT ARGUMENT...: starts the script again under Xvfb, if there is no screen.
with_screen() {
    [ -z "${DISPLAY:-}" ] || return 0
    apt_install xvfb xauth
    exec xvfb-run --auto-servernum --server-args '-screen 0 1366x768x24' "$@"
}
