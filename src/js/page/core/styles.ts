/** Light and dark values of background, text and border. */
const TONES = {
  primary: ["#ffffff", "#1c1d21", "#1a1b1f", "#ececf0", "#d5d7de", "#41434b"],
  secondary: ["#f5f6f8", "#26272c", "#50535c", "#b4b7c0", "#e2e4e9", "#34363d"],
  tertiary: ["#ebecf0", "#303238", "#686c77", "#9598a3", "#edeef1", "#2a2c31"],
  inverse: ["#1c1d21", "#ffffff", "#ffffff", "#1a1b1f", "#41434b", "#d5d7de"],
  ghost: ["#0000", "#0000", "#686c77", "#9598a3", "#0000", "#0000"],
  disabled: ["#f0f1f4", "#26272c", "#9a9da6", "#6a6d77", "#e2e4e9", "#34363d"],
  info: ["#e8f0fe", "#182a47", "#1a56c4", "#8ab4f8", "#8fb3f0", "#3b62a8"],
  danger: ["#fdecec", "#421c1e", "#b3261e", "#f59b94", "#eba09b", "#a04540"],
  success: ["#e6f5ea", "#16301f", "#17692f", "#7fd396", "#8ccb9d", "#357a49"],
  warning: ["#fdf3dc", "#382b10", "#7d5400", "#f0c462", "#e3bd62", "#8d6d22"],
};

/** Pixels of size and line height. */
const TYPE = {
  "text-xs": [12, 16],
  "text-sm": [14, 20],
  "text-md": [16, 24],
  "text-lg": [18, 28],
  "heading-xs": [12, 16],
  "heading-sm": [14, 20],
  "heading-md": [16, 24],
  "heading-lg": [20, 28],
  "heading-xl": [24, 32],
  "heading-2xl": [28, 36],
  "heading-3xl": [36, 44],
};

function variables(): Record<string, string> {
  const all: Record<string, string> = {
    "--font-sans": "system-ui, sans-serif",
    "--font-mono": "ui-monospace, monospace",
    "--border-width-regular": "1px",
    "--shadow-hairline": "0 0 0 1px #8883",
    "--shadow-sm": "0 1px 3px #0002",
    "--shadow-md": "0 4px 10px #0002",
    "--shadow-lg": "0 10px 28px #0003",
  };
  for (const [tone, colors] of Object.entries(TONES)) {
    const pair = (start: number) => `light-dark(${colors[start]}, ${colors[start + 1]})`;
    ["background", "text", "border"].forEach(
      (part, index) => (all[`--color-${part}-${tone}`] = pair(index * 2)),
    );
    if (!["tertiary", "ghost", "disabled"].includes(tone)) all[`--color-ring-${tone}`] = pair(2);
  }
  for (const [name, [size, line]] of Object.entries(TYPE)) {
    all[`--font-${name}-size`] = `${size}px`;
    all[`--font-${name}-line-height`] = `${line}px`;
  }
  ["normal", "medium", "semibold", "bold"].forEach(
    (name, step) => (all[`--font-weight-${name}`] = `${step + 4}00`),
  );
  for (const [name, radius] of Object.entries({ xs: 2, sm: 4, md: 6, lg: 8, xl: 12, full: 9999 })) {
    all[`--border-radius-${name}`] = `${radius}px`;
  }
  return all;
}

/** Every style variable of the protocol, for `context.styles`. The colours follow the theme. */
export const defaultStyles: { variables: Record<string, string> } = {
  variables: /* @__PURE__ */ variables(),
};
