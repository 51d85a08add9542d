description: Fitted to the merom rows of the SHAPE study by "npm run fit:shape-study". It is no measurement of a model
overlook: 0.033
misassign: 0.013
falseClaim: 0.011
wrongAction: 0.073
padWait: 0.3
padSteps: 240
cutWait: 0.13
randomChoice: 0.21
