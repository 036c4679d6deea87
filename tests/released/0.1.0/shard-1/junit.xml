<?xml version='1.0' encoding='utf-8'?>
<testsuites name="Trace" tests="3" failures="1" errors="0" skipped="0">
  <testsuite name="open" tests="3" failures="1" errors="0" skipped="0">
    <testcase classname="open" name="1. geometry-fits (panel): panel rests inside the viewport">
      <failure message="panel rested 16 px past the right edge at 167 ms (allowed 2 px)">panel rested 16 px past the right edge at 167 ms (allowed 2 px), after click trigger at 0 ms
Reproduce: trace run scenarios/open.scenario.json --baseline good --candidate bad --no-frames</failure>
    </testcase>
    <testcase classname="open" name="2. latest-request-wins (panel): panel ends in the state last requested" />
    <testcase classname="open" name="session" />
    <system-out>bad breaks geometry-fits (panel), which good holds: panel rested 16 px past the right edge at 167 ms (allowed 2 px).</system-out>
  </testsuite>
</testsuites>
