# A second reading of the paper's sensor range and speeds.
extends: downtown
sensing: { surveyRegions: 0 }
stepsPerRegion: { ground: 2, escort: 4 }
