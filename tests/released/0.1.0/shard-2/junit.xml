<?xml version='1.0' encoding='utf-8'?>
<testsuites name="Trace" tests="3" failures="0" errors="0" skipped="0">
  <testsuite name="resize" tests="3" failures="0" errors="0" skipped="0">
    <testcase classname="resize" name="1. geometry-fits (panel): panel rests inside the viewport" />
    <testcase classname="resize" name="2. focus-valid: Focus is never on a hidden, inert, disabled or removed element" />
    <testcase classname="resize" name="session" />
    <system-out>bad holds both requirements.</system-out>
  </testsuite>
</testsuites>
