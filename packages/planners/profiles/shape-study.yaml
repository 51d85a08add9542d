wrongAction: 0.05
padWait: 0.1
padSteps: 200
