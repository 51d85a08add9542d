# The second test case: the robots start in the corner opposite the safe zone.
extends: downtown
safeZone: r9_c0
start: r0_c9
