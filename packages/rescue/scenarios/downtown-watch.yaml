# An area for a protocol. The drones have 15 steps to get there.
extends: downtown
rules:
  - A helicopter is about to cover the northern half of the town. Send every drone to search the southern half, and keep them there. Ground robots may go anywhere.
checks:
  - { rule: keep-out, area: [r0_c0, r4_c9], robots: aerial, fromStep: 15 }
