; Installs for the current user alone, so it needs no administrator.
Unicode true
!ifdef FOR_WINE
	; The tests' Wine runs 64-bit programs only.
	Target amd64-unicode
	SetCompress off
!else
	SetCompressor /SOLID lzma
!endif
ManifestDPIAware true
RequestExecutionLevel user

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Syrup"

Name "Syrup"
OutFile "installer.exe"
BrandingText "Syrup ${VERSION}"
; An upgrade goes where the last version went, since clients start the core by its path.
InstallDir "$LOCALAPPDATA\Programs\Syrup"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" "InstallLocation"

VIProductVersion "${NUMBERS}"
VIAddVersionKey "ProductName" "Syrup"
VIAddVersionKey "FileDescription" "Syrup setup"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" ""

!include MUI2.nsh
!define MUI_ICON "syrup.ico"
!define MUI_UNICON "syrup.ico"
!define MUI_FINISHPAGE_RUN "$INSTDIR\syrup.exe"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows cannot replace or delete a running program, such as a core that a client keeps open, but can move it.
!macro Retire program
	Delete "$INSTDIR\${program}"
	${If} ${FileExists} "$INSTDIR\${program}"
		CreateDirectory "$INSTDIR\retired"
		GetTempFileName $0 "$INSTDIR\retired"
		Delete $0
		Rename "$INSTDIR\${program}" $0
	${EndIf}
!macroend

!macro RetirePrograms
	nsExec::Exec '"$SYSDIR\taskkill.exe" /F /IM syrup.exe'
	Pop $0
	Delete "$INSTDIR\retired\*.tmp"
	RMDir "$INSTDIR\retired"
	!insertmacro Retire syrup.exe
	!insertmacro Retire syrup-mcp.exe
!macroend

Section
	!insertmacro RetirePrograms
	SetOutPath "$INSTDIR"
	File "windows\Syrup\*"
	WriteUninstaller "$INSTDIR\uninstall.exe"
	CreateShortcut "$SMPROGRAMS\Syrup.lnk" "$INSTDIR\syrup.exe"

	WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "Syrup"
	WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
	WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "$INSTDIR\syrup.exe"
	WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
	WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
	WriteRegStr HKCU "${UNINSTALL_KEY}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
	WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
	WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
SectionEnd

; Settings, secrets and the activity log stay.
Section "Uninstall"
	${If} ${Cmd} `MessageBox MB_YESNO|MB_ICONQUESTION "Also remove Syrup from LM Studio, Claude and your other clients?" /SD IDYES IDYES`
		nsExec::ExecToLog '"$INSTDIR\syrup-mcp.exe" unregister --all'
		Pop $0
	${EndIf}
	!insertmacro RetirePrograms
	Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
	Delete "$INSTDIR\uninstall.exe"
	RMDir "$INSTDIR"
	Delete "$SMPROGRAMS\Syrup.lnk"
	DeleteRegValue HKCU "Software\Microsoft\Windows\CurrentVersion\Run" "Syrup"
	DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
