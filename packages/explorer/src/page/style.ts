export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f5f2ec, #16181c);
  --card: light-dark(#fff, #1f2228);
  --line: light-dark(#e4ded3, #343943);
  --text: light-dark(#24272d, #e6e3dd);
  --muted: light-dark(#696d75, #9ba1ab);
  --accent: light-dark(#b8490f, #f59555);
  --file: light-dark(#64788c, #8298ad);
  --mono: ui-monospace, "DejaVu Sans Mono", monospace;
  font:
    14px / 1.45 Inter,
    system-ui,
    sans-serif;
  color: var(--text);
  background: var(--page);
}

* {
  box-sizing: border-box;
}
body {
  max-width: 1320px;
  margin: 0 auto;
  padding: 18px 24px;
}
h1,
h2,
p,
dl,
dd,
ol {
  margin: 0;
  padding: 0;
}
h1 {
  font-size: 20px;
  letter-spacing: -0.02em;
  white-space: nowrap;
}
h1 span {
  font-weight: 400;
  color: var(--muted);
}
h2 {
  font-size: 11px;
  letter-spacing: 0.07em;
  text-transform: uppercase;
  color: var(--muted);
}

header,
main {
  display: grid;
  grid-template-columns: 250px minmax(0, 1fr);
  gap: 12px;
}
header {
  align-items: center;
  margin-bottom: 12px;
}
[hidden],
.is-file .versioned {
  display: none !important;
}
main[aria-busy="true"] :is(svg, table) {
  opacity: 0.5;
  transition: opacity 0.2s 0.3s;
}
aside {
  display: grid;
  grid-row: span 4;
  grid-template-rows: auto 1fr;
  gap: 12px;
}
section {
  min-width: 0;
  padding: 12px 16px;
  background: var(--card);
  border: 1px solid var(--line);
  border-radius: 10px;
}

form,
.heading,
#controls {
  display: flex;
  gap: 10px;
  align-items: center;
}
form {
  flex: 1;
}
form input {
  flex: 1;
  min-width: 0;
  font: 13px / 20px var(--mono);
}
form input,
select,
button {
  padding: 6px 10px;
  color: inherit;
  background: var(--card);
  border: 1px solid var(--line);
  border-radius: 7px;
}
select {
  padding: 2px 6px;
  font: 12px var(--mono);
}
button {
  font: inherit;
  cursor: pointer;
}
button[type="submit"] {
  width: 72px;
  font-weight: 600;
  color: var(--card);
  background: var(--text);
  border-color: var(--text);
}
:focus-visible {
  outline: 2px solid var(--accent);
  outline-offset: 1px;
}
label {
  color: var(--muted);
}
output {
  min-width: 36px;
  font-weight: 600;
}
#controls,
.heading {
  flex-wrap: wrap;
}
#filter {
  min-width: 260px;
}
#version {
  width: 170px;
  accent-color: var(--accent);
}

#error {
  margin-bottom: 12px;
  padding: 10px 16px;
  overflow-wrap: anywhere;
  color: light-dark(#9c1c1c, #ffb4ab);
  border: 1px solid;
  border-radius: 10px;
}
#welcome {
  padding: 80px 0;
  text-align: center;
  color: var(--muted);
}
.heading p {
  margin-left: auto;
  font-size: 13px;
  color: var(--muted);
}
#file-summary {
  font-weight: 600;
  color: var(--accent);
}

dl {
  display: grid;
  grid-template-columns: auto auto;
  gap: 5px 12px;
  margin-top: 10px;
  font: 12px var(--mono);
  overflow-wrap: anywhere;
}
dd {
  text-align: right;
  color: var(--muted);
}
ol {
  max-height: 480px;
  margin: 6px -8px 0;
  overflow-y: auto;
  list-style: none;
}
ol button {
  display: grid;
  grid-template-columns: max-content 1fr;
  column-gap: 10px;
  width: 100%;
  padding: 5px 8px;
  font-size: 13px;
  text-align: left;
  overflow-wrap: anywhere;
  border: 0;
}
ol button:hover,
ol button[aria-current="true"] {
  background: color-mix(in srgb, var(--accent) 11%, transparent);
}
ol b {
  grid-row: span 3;
  min-width: 3ch;
  color: var(--accent);
}
time,
ol small {
  font-size: 11px;
  color: var(--muted);
}

svg {
  display: block;
  width: 100%;
  margin-top: 6px;
}
line {
  stroke: var(--line);
}
text {
  font-size: 11px;
  fill: var(--muted);
}
rect {
  fill: var(--file);
  fill-opacity: 0.1;
  stroke: var(--file);
  stroke-opacity: 0.55;
}
rect.read {
  fill: var(--accent);
  fill-opacity: 0.3;
  stroke: var(--accent);
  stroke-opacity: 1;
  stroke-width: 1.5;
}
rect:hover {
  fill-opacity: 0.45;
}

.scroll {
  max-height: 320px;
  margin-top: 6px;
  overflow: auto;
}
table {
  width: 100%;
  font: 12px var(--mono);
  border-collapse: collapse;
}
th,
td {
  max-width: 340px;
  padding: 5px 12px;
  overflow: hidden;
  text-align: left;
  text-overflow: ellipsis;
  white-space: pre;
  border-bottom: 1px solid var(--line);
}
th {
  position: sticky;
  top: 0;
  background: var(--card);
}
.number {
  text-align: right;
}
.null {
  font-style: italic;
  color: var(--muted);
}

#loading {
  position: fixed;
  top: 0;
  left: 50%;
  padding: 2px 14px;
  color: var(--card);
  background: var(--accent);
  border-radius: 0 0 7px 7px;
  translate: -50%;
}
main {
  grid-template-rows: auto auto auto 1fr;
}
#commit {
  align-self: start;
}
summary {
  color: var(--muted);
  cursor: pointer;
}
#facts {
  grid-template-columns: max-content 1fr;
  margin-bottom: 8px;
}
#facts dd {
  text-align: left;
}
td[tabindex] {
  cursor: zoom-in;
}
dialog {
  width: min(720px, 90vw);
  color: inherit;
  background: var(--card);
  border: 1px solid var(--line);
  border-radius: 10px;
}
dialog h2 {
  flex: 1;
  text-transform: none;
}
pre {
  font: 12px var(--mono);
  overflow-wrap: anywhere;
  white-space: pre-wrap;
}

@media (width < 800px) {
  header,
  main {
    grid-template-columns: minmax(0, 1fr);
  }
  aside {
    order: 1;
  }
}
`;
