export const ITEMS = ["Rename", "Duplicate", "Archive"];
export const SECTIONS = [
  ["Members", "Six people can edit this project."],
  ["Storage", "It uses 3 GB of the 20 GB in your plan."],
  ["History", "Every version is kept for 30 days."],
];
