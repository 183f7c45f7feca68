name: Tamis skill scan
description: Scan agent skills for planted instructions and harmful code, and report to code scanning.

inputs:
  path:
    description: The skills to scan, one folder, file or archive a line.
    default: .claude/skills
  policy:
    description: default, or checklist to fail on any match whatever its context.
    default: default
  fail-on:
    description: The verdict that fails the job, conditional or fail.
    default: conditional
  upload-sarif:
    description: Upload the results to code scanning, which needs the permission security-events write.
    default: "true"

outputs:
  verdict:
    description: PASS, CONDITIONAL or FAIL.
    value: ${{ steps.scan.outputs.verdict }}
  sarif-file:
    description: The path of the SARIF report.
    value: ${{ steps.scan.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install Tamis
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # -I keeps the checkout, which is what gets scanned, off the module path.
        "$PYTHON" -I -m venv "$RUNNER_TEMP/tamis"
        "$RUNNER_TEMP/tamis/bin/pip" install --quiet "${GITHUB_ACTION_PATH}[documents]"

    - id: scan
      name: Scan
      shell: bash
      env:
        SCAN_PATHS: ${{ inputs.path }}
        SCAN_POLICY: ${{ inputs.policy }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        paths=()
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=(--file "$path"); fi
        done <<< "$SCAN_PATHS"
        sarif="$RUNNER_TEMP/tamis.sarif"
        code=0
        "$RUNNER_TEMP/tamis/bin/tamis" scan --no-log --sarif --policy "$SCAN_POLICY" "${paths[@]}" > "$sarif" || code=$?
        case "$code" in
          0) verdict=PASS ;;
          1) verdict=FAIL ;;
          3) verdict=CONDITIONAL ;;
          *) exit "$code" ;;
        esac
        printf 'verdict=%s\nsarif-file=%s\n' "$verdict" "$sarif" >> "$GITHUB_OUTPUT"
        echo "Tamis: $verdict"
        if [ "$verdict" = CONDITIONAL ] && [ "$FAIL_ON" = fail ]; then exit 0; fi
        exit "$code"

    - name: Upload to code scanning
      if: always() && inputs.upload-sarif == 'true' && steps.scan.outputs.sarif-file != ''
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.scan.outputs.sarif-file }}
        category: tamis
