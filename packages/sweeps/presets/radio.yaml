description: The patterns in both worlds against loss, delay and range, with all their traffic counted
env: household
tasks: [merom/ll, merom/lh, merom/hl, merom/hh, beechwood/ll, beechwood/lh, beechwood/hl, beechwood/hh]
robots: 9
seeds: 5
patterns: [individual, convention, centralized, chain, shape, shared-channel, lease, orchestrator]
# Stores repair themselves, so messages are sent again too, and an agent that plans for all pays for its robots' links.
resendSeconds: 1
robotLinks: radio
table:
  baseline: individual
  metrics: [completionRate, steps, missionSeconds, messages, transmissions, bytes]
grids:
  - name: loss
    messageLoss: [0, 0.3, 0.6]
  - name: loss between agents
    robotLinks: perfect
    messageLoss: [0.3, 1]
  - name: delay
    messageDelaySeconds: 1
  - name: range
    radioRangeMetres: [5, 3]
  - name: rescue loss
    env: rescue
    tasks: downtown
    seeds: 5
    messageLoss: [0, 0.6]
    resendSeconds: 30
    table: &rescue { metrics: [completionRate, penalisedTimeToRescue, messages, transmissions, bytes] }
  - name: rescue delay
    env: rescue
    tasks: downtown
    seeds: 5
    messageDelaySeconds: 200
    resendSeconds: 600
    table: *rescue
  - name: rescue range
    env: rescue
    tasks: downtown
    seeds: 5
    radioRangeMetres: 1300
    resendSeconds: 30
    table: *rescue
