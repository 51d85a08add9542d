extends: downtown
people: { groupsPerStep: 0.14 }
