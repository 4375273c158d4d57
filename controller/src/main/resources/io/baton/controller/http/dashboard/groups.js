import { group, requestRoot } from "./api.js";
import { byId, element, update } from "./dom.js";

/** Shows a link to each group, with the number of its problems. */
export async function refreshGroups() {
  const { groups } = await requestRoot("groups");
  byId("groups").hidden = groups.length === 0 || (groups.length === 1 && groups[0].name === "mymaster");
  update(byId("groups"), groups.map(link));
}

/** For a page that has nothing to show without a group's name. */
export async function chooseGroup() {
  const { groups } = await requestRoot("groups");
  if (!group && groups.length > 0) location.replace(addressOf(groups[0].name));
}

const addressOf = (name) => `?${new URLSearchParams({ group: name })}`;

const link = ({ name, problems }) => element("a", {
  href: addressOf(name),
  title: problems.join("\n"),
  className: problems.length ? "warning" : "",
  ariaCurrent: name === group ? "page" : null,
}, problems.length ? `${name} (${problems.length})` : name);
