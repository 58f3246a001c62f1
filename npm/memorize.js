#!/usr/bin/env node
// Starts the binary from the package that npm chose for this platform.
"use strict";
const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const platformPackage = `memorize-${process.platform}-${process.arch}`;
const args = process.argv.slice(2);

/** @param {string} why @returns {never} */
function fail(why) {
  console.error(`memorize: ${why}`);
  process.exit(args[0] === "hook" ? 0 : 1); // a failing hook can block an agent's prompt
}

function binary() {
  try {
    return require.resolve(`${platformPackage}/bin/memorize${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(`the package ${platformPackage} is missing; install it beside this one, without --omit=optional`);
  }
}

const child = spawn(binary(), args, { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) process.on(signal, () => child.kill(signal));
child.on("error", (error) => fail(error.message));
child.on("exit", (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
