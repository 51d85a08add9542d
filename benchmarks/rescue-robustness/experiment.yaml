description: Belief patrol where its prior is wrong, on other streets, and with a planner that slips
env: rescue
seeds: 50
maxSteps: 700
patterns: [{ pattern: orchestrator, label: planned routes, protocols: none }, orchestrator-belief]
table:
  metrics: [completionRate, timeToRescue, penalisedTimeToRescue, plannerCalls]
  byTask: true
grids:
  - name: other worlds
    tasks:
      - ./arrivals-half.yaml
      - ./arrivals-double.yaml
      - ./arrivals-fourfold.yaml
      - ./movement-half.yaml
      - ./movement-double.yaml
      - ./misses-half.yaml
      - ./misses-double.yaml
      - ./old-town.yaml
      - downtown-b
  - name: three robots
    tasks: downtown
    robots: 3
  - name: mistakes
    tasks: downtown
    mistakeRate: [0.1, 0.3]
  - name: lossy radio
    tasks: downtown
    robotLinks: radio
    messageLoss: 0.5
  - name: short range
    tasks: downtown
    robotLinks: radio
    radioRangeMetres: 600
