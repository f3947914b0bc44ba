# Before the first night, copy to the bucket:
#   nightly.baseline   from `auditkit baseline export nightly.baseline`
#   images/            the images that it lists, under any names
name: Moderation drift
on:
  schedule:
    - cron: "15 3 * * *"
  workflow_dispatch:
concurrency: moderation-drift
permissions:
  contents: read
  id-token: write
jobs:
  monitor:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      BUCKET: ${{ vars.AUDIT_BUCKET }} # such as s3://private-bucket/auditkit
    steps:
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        env:
          SOURCE: ${{ vars.AUDITKIT_SOURCE }} # a git+https address or a wheel
        run: |
          pip install torch torchvision --index-url https://download.pytorch.org/whl/cpu
          pip install "$SOURCE"
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.AUDIT_ROLE }}
          aws-region: us-east-1
      - name: Fetch the baseline and its images
        id: fetch
        run: |
          aws s3 cp --only-show-errors "$BUCKET/nightly.baseline" nightly.baseline
          aws s3 sync --only-show-errors "$BUCKET/images" "$RUNNER_TEMP/images"
          auditkit baseline import nightly.baseline > /dev/null
      - name: Check
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: auditkit monitor --data-dir "$RUNNER_TEMP/images" --max-cost 3 --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Keep the history, also after an alarm
        if: ${{ !cancelled() && steps.fetch.outcome == 'success' }}
        run: |
          auditkit baseline export nightly.baseline > /dev/null
          aws s3 cp --only-show-errors nightly.baseline "$BUCKET/nightly.baseline"
