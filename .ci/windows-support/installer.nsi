; Installs for one user. .ci/installer defines STAGE, VERSION, COMPRESSOR, KILOBYTES and OUTPUT.
Target amd64-unicode
SetCompressor /SOLID ${COMPRESSOR}
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh

!define WINDOW "$INSTDIR\python\pythonw.exe"
!define WINDOW_ARGUMENTS "-m rubricator.app.launch"
!define ICON "$INSTDIR\rubricator.ico"
!define SHARE_TYPE "Rubricator.Share"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Rubricator"

Name Rubricator
OutFile "${OUTPUT}"
BrandingText "Rubricator ${VERSION}"
RequestExecutionLevel user
ManifestDPIAware true
InstallDir "$LOCALAPPDATA\Programs\Rubricator"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation
AllowSkipFiles off

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName Rubricator
VIAddVersionKey FileDescription "Rubricator Setup"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "See Licences.txt in the installation's folder."

!define MUI_ICON "${STAGE}/rubricator.ico"
!define MUI_UNICON "${STAGE}/rubricator.ico"
!define MUI_WELCOMEPAGE_TEXT "This installs Rubricator ${VERSION} for you alone. It needs no administrator and no \
    internet connection.$\r$\n$\r$\nIf Rubricator is installed already, this replaces it. Your projects stay as they are."
!define MUI_FINISHPAGE_TEXT "Rubricator is in the Start menu."
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_FUNCTION OpenWindow
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes Rubricator. Your projects and your settings stay where they are."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows lets nobody write to a program that is running.
!macro WaitUntilClosed PROGRAM
    ${DoWhile} ${FileExists} "$INSTDIR\python\${PROGRAM}"
        ClearErrors
        FileOpen $0 "$INSTDIR\python\${PROGRAM}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Rubricator is running. Close it, and press Retry." \
            /SD IDCANCEL IDRETRY +2
        Abort "Nothing was changed, because Rubricator is running."
    ${Loop}
!macroend

; It names each thing that it removes, so that a project which someone keeps in this folder stays.
!macro RemoveProgram
    !insertmacro WaitUntilClosed pythonw.exe
    !insertmacro WaitUntilClosed python.exe
    ${If} ${FileExists} "$INSTDIR\rubricator.cmd"
        RMDir /r "$INSTDIR\python"
    ${EndIf}
    Delete "$INSTDIR\rubricator.cmd"
    Delete "$INSTDIR\Licences.txt"
    Delete "${ICON}"
!macroend

!macro TellExplorer
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; that file associations have changed
!macroend

Function .onInit
    ${IfNot} ${AtLeastWin10}
        MessageBox MB_OK|MB_ICONSTOP "Rubricator needs Windows 10 or later." /SD IDOK
        Abort
    ${EndIf}
FunctionEnd

Function OpenWindow
    SetOutPath "$PROFILE"
    Exec '"${WINDOW}" ${WINDOW_ARGUMENTS}'
FunctionEnd

Section
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR"
    File "${STAGE}/rubricator.cmd" "${STAGE}/rubricator.ico" "${STAGE}/Licences.txt"
    File /r "${STAGE}/python"
    WriteUninstaller "$INSTDIR\Uninstall.exe"

    SetOutPath "$PROFILE" ; the shortcut's working folder, where file dialogs start
    CreateShortcut "$SMPROGRAMS\Rubricator.lnk" "${WINDOW}" "${WINDOW_ARGUMENTS}" "${ICON}" 0 SW_SHOWNORMAL "" \
        "Sort documents into a tree of labels"

    WriteRegStr HKCU "Software\Classes\.rubricator" "" "${SHARE_TYPE}"
    WriteRegStr HKCU "Software\Classes\${SHARE_TYPE}" "" "Rubricator share"
    WriteRegStr HKCU "Software\Classes\${SHARE_TYPE}\DefaultIcon" "" "${ICON}"
    WriteRegStr HKCU "Software\Classes\${SHARE_TYPE}\shell\open" FriendlyAppName Rubricator
    WriteRegStr HKCU "Software\Classes\${SHARE_TYPE}\shell\open\command" "" '"${WINDOW}" ${WINDOW_ARGUMENTS} "%1"'
    !insertmacro TellExplorer

    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName Rubricator
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${ICON}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize ${KILOBYTES}
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    Delete "$INSTDIR\Uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\Rubricator.lnk"
    DeleteRegKey HKCU "Software\Classes\.rubricator"
    DeleteRegKey HKCU "Software\Classes\${SHARE_TYPE}"
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
    !insertmacro TellExplorer
SectionEnd
