extends: downtown
people: { groupsPerStep: 0.0175 }
