name: runledger
services:
  collector:
    project: .
    language: js
    host: function
    dist: build/app
    # The package is a finished bundle with DuckDB for linux-x64.
    remoteBuild: false
hooks:
  prepackage:
    posix: { shell: sh, run: npm run package }
    windows: { shell: pwsh, run: npm run package }
  postprovision:
    # One workspace that refuses must not keep the code from being deployed for all the others.
    posix: { shell: sh, run: npm run setup, continueOnError: true }
    windows: { shell: pwsh, run: npm run setup, continueOnError: true }
